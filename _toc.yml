format: jb-book
root: book/index
parts:
  - caption: Learning alignments
    numbered: 1
    chapters:
      - file: book/alignments/parallel-text
      - file: book/alignments/features
      - file: book/alignments/selection
      - file: book/alignments/regression
      - file: book/alignments/solvers
      - file: book/alignments/paths
      - file: book/alignments/evaluation
      - file: book/alignments/table-1
      - file: book/alignments/table-2
      - file: book/alignments/findings
  - caption: Using it
    numbered: 1
    chapters:
      - file: book/using/aligner
      - file: book/using/encoder
      - file: book/using/own-data
  - caption: Tuning
    numbered: 1
    chapters:
      - file: book/tuning/system
      - file: book/tuning/line-search
      - file: book/tuning/margins
      - file: book/tuning/svm
      - file: book/tuning/tables
      - file: book/tuning/regression-feature
  - caption: Reference
    chapters:
      - file: book/reference/installation
      - file: book/reference/full-scale
      - file: book/reference/departures
      - file: book/reference/departures-talk
      - file: book/reference/benchmarks
      - file: book/reference/api
        sections:
          - file: book/reference/api/features
          - file: book/reference/api/selection
          - file: book/reference/api/regression
          - file: book/reference/api/estimators
          - file: book/reference/api/problem
          - file: book/reference/api/metrics
          - file: book/reference/api/alignment
          - file: book/reference/api/projection
          - file: book/reference/api/phrases
          - file: book/reference/api/translation
          - file: book/reference/api/tuning
          - file: book/reference/api/corpus
          - file: book/reference/api/experiments
          - file: book/reference/api/display
      - file: book/reference/commands
        sections:
          - file: book/reference/commands/aligning
          - file: book/reference/commands/encoder
          - file: book/reference/commands/links
          - file: book/reference/commands/projecting
          - file: book/reference/commands/translating
      - file: book/reference/formats
      - file: book/reference/data
      - file: book/reference/contributing
      - file: book/reference/bibliography
