"""Every benchmark, each in a process of its own: `python -m bench [--quick]`."""

import subprocess
import sys

BENCHMARKS = ("analysis", "report", "recommenders", "importing", "datasets", "dashboard", "load")

failed = []
for name in BENCHMARKS:
    print(f"\n## {name}\n", flush=True)
    if subprocess.run([sys.executable, "-m", f"bench.{name}", *sys.argv[1:]]).returncode:
        failed.append(name)
sys.exit(f"These did not finish: {', '.join(failed)}" if failed else 0)
