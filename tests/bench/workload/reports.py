"""Usage: reports.py SECONDS. Keeps many parts of the interpreter busy."""

import json
import re
import sys
import time


def fibonacci(n: int) -> int:
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


end = time.process_time() + float(sys.argv[1])
while time.process_time() < end:
    text = json.dumps([{f"key {i}": i * 1.5} for i in range(3000)])
    sorted(re.findall(r"\d+\.\d", text) + [str(row) for row in json.loads(text)])
    fibonacci(18)
