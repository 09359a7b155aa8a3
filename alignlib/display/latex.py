"""Tables as LaTeX that compiles with no packages, whatever text they hold."""

import re
import unicodedata
from collections.abc import Sequence

_MATHS = re.findall(
    r"(\S) (\S+)",
    """α alpha β beta γ gamma δ delta ε varepsilon ζ zeta η eta θ theta ι iota κ kappa λ lambda μ mu
    ν nu ξ xi π pi ρ rho σ sigma τ tau υ upsilon φ varphi χ chi ψ psi ω omega Γ Gamma Δ Delta
    Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma Φ Phi Ψ Psi Ω Omega ∞ infty → to ← leftarrow ≥ geq ≤ leq
    ↔ leftrightarrow ≠ neq ≈ approx ± pm × times · cdot ‖ Vert ⟨ langle ⟩ rangle ∈ in""",
)
_ESCAPES = (
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
    | {"`": r"\textasciigrave{}", '"': r"\texttt{\char34}", "−": "$-$"}
    | {character: f"$\\{command}$" for character, command in _MATHS}
    | {chr(ord("₀") + digit): f"$_{digit}$" for digit in range(10)}
)
# All that is a command to LaTeX, or is not in pdfLaTeX's default font.
_SPECIAL = re.compile(r"[^ !'-)+-;=?-Z\]a-zÀ-ÏÑ-ÖØ-Ýß-ïñ-ýÿ–—‘’“”…]")
_ANY_CHARACTER = r"""% A character as itself, or as its code where pdfLaTeX has no font for it.
\providecommand{\anychar}[2]{\ifdefined\Umathcode#1\else\ifcsname u8:\detokenize{#1}\endcsname
  {\ifnum\pdfstrcmp{\encodingdefault}{OT1}=0 \fontencoding{T1}\selectfont\fi#1}%
  \else{[U+#2]}\fi\fi}"""


def _escape(found: re.Match[str]) -> str:
    if (character := found[0]) in _ESCAPES:
        return _ESCAPES[character]
    if character.isspace() or unicodedata.category(character) == "Cc":
        return " "
    return rf"\anychar{{{character}}}{{{ord(character):04X}}}"


def _escaped(text: str) -> str:
    return _SPECIAL.sub(_escape, unicodedata.normalize("NFC", text))


def latex_table(rows: Sequence[Sequence[str]], layout: str, caption: str) -> str:
    """A ``table`` environment whose first row is its heading."""
    head, *body = (" & ".join(map(_escaped, row)) + r" \\" for row in rows)
    lines = [r"\centering\small", rf"\caption{{{_escaped(caption)}}}"]
    lines += [rf"\begin{{tabular}}{{{layout}}}", r"\hline", head, r"\hline", *body, r"\hline"]
    if any(r"\anychar" in line for line in lines):
        lines.insert(0, _ANY_CHARACTER)
    return "\n".join([r"\begin{table}[htbp]", *lines, r"\end{tabular}", r"\end{table}", ""])
