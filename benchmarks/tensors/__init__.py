"""Matrix products and whole models, beside PyTorch."""

import sys
from pathlib import Path

# It shares the other benchmarks' harnesses.
sys.path.append(str(Path(__file__).parent.parent))
