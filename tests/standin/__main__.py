"""Run the stand-in until it is interrupted."""

import argparse
import json
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

from tests.standin import StandIn
from tests.standin.sample import sample


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.standin", description=__doc__)
    parser.add_argument("--port", type=int, default=0, help="default: any free one")
    parser.add_argument("--load", type=Path, metavar="FILE", help="JSON: conversations, replies, profiles")
    parser.add_argument("--sample", action="store_true", help="load sample conversations")
    parser.add_argument("--latency", type=float, default=0, metavar="MS", help="added to each round trip")
    parser.add_argument("--deaf", action="store_true", help="ignore the client's interrupts")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        StandIn(port=options.port, latency=options.latency / 1000, deaf=options.deaf) as standin,
    ):
        if options.sample:
            standin.load(sample(standin.now()))
        if options.load:
            standin.load(json.loads(options.load.read_bytes()))
        print(standin.dsn, flush=True)
        for name, value in standin.environment.items():
            print(f"export {name}={value}", file=sys.stderr)
        while True:
            time.sleep(3600)


if __name__ == "__main__":
    main()
