"""Refuses to let a lock file be edited by hand."""

import json
import sys

if json.load(sys.stdin)["tool_input"]["file_path"].endswith(".lock"):
    print("Lock files are generated. Run the package manager instead.", file=sys.stderr)
    sys.exit(2)
