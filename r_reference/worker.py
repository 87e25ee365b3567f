"""A worker process: reads pickled calls from standard input and answers on standard output.

Its arguments are its parent's process id, its own scratch folder, and the descriptor that R reads.
"""

import os
import pickle
import shutil
import signal
import sys
from contextlib import suppress
from typing import Any

from r_reference.orphans import end_with


def _vanish() -> None:
    shutil.rmtree(sys.argv[2], ignore_errors=True)
    os.killpg(0, signal.SIGKILL)  # with whatever R has started


def serve() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Whatever R reads or prints must stay out of the conversation.
    os.dup2(int(sys.argv[3]), 0)
    os.dup2(2, 1)

    def answer(reply: dict[str, Any]) -> None:
        pickle.dump(reply, replies, pickle.HIGHEST_PROTOCOL)
        replies.flush()

    try:
        from r_reference import embedded

        embedded.start()
    except Exception as error:  # a missing or wrong R fails in many ways, none an ImportError
        answer({"error": [str(error).strip() or repr(error)]})
        return
    while requests.peek(1):
        answer(embedded.call(*pickle.load(requests)))


if __name__ == "__main__":
    end_with(int(sys.argv[1]), _vanish)
    with suppress(BrokenPipeError):
        serve()
    _vanish()
