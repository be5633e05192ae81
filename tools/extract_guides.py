"""Write the code of the manual's opening pages and guides as scripts, for a type checker.

Usage: python tools/extract_guides.py FOLDER
"""

import doctest
import sys
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"

if __name__ == "__main__":
    for page in [DOCS / "getting_started.rst", DOCS / "reading.rst", *DOCS.glob("guides/*.rst")]:
        script = doctest.script_from_examples(page.read_text(encoding="utf-8"))
        Path(sys.argv[1], f"{page.stem}.py").write_text(script, encoding="utf-8")
