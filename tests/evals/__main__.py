import sys

from tests.evals.evaluate import main

sys.exit(main())
