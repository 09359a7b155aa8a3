from alignlib.cli import program

raise SystemExit(program())
