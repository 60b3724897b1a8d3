"""`python -m fornax_lsp` is `fornax`."""

import sys

from fornax_lsp.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
