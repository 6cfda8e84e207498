"""Start two Ray nodes on loopback, and run a command there with `ray job submit`."""

import subprocess
import sys

from tests.support.nodes import two_nodes

if __name__ == "__main__":
    with two_nodes(dashboard=True) as nodes:
        status = subprocess.run(nodes.submission(*sys.argv[1:]), env=nodes.env).returncode
    sys.exit(status)
