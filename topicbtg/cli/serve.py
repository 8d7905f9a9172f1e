import sys
from importlib.util import find_spec
from typing import Annotated

from typer import Option

import topicbtg
from topicbtg.cli import shared
from topicbtg.cli.loading import Loading
from topicbtg.cli.option_groups import with_option_groups

_EXTRA = ("fastapi", "fastapi_offline", "uvicorn", "python_multipart")


@with_option_groups
def serve(
    loading: Loading,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen. Any but loopback needs a key.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", help="0 takes any free port.")] = 8000,
    api_key: Annotated[
        str | None, Option(metavar="KEY", envvar="TOPICBTG_API_KEY", help="What clients must send.")
    ] = None,
    max_bytes: Annotated[int, Option(metavar="N", help="The largest request.")] = 1_000_000,
    max_queue: Annotated[int, Option(metavar="N", help="The most requests that wait for a thread.")] = 64,
    learn: Annotated[bool, Option("--learn", help="Let clients teach the model their corrections.")] = False,
    threads: shared.Threads = None,
) -> None:
    """Translate over HTTP: a web page, a JSON API, and LibreTranslate's routes.

    Example: topicbtg serve --model m --port 8000
    """
    if missing := [name for name in _EXTRA if find_spec(name) is None]:
        raise topicbtg.InputError(
            f"serve needs {missing[0]}, which is not installed. Install topicbtg with its `serve` extra: "
            "in a checkout, pip install '.[serve]'."
        )
    from topicbtg.options import thread_count
    from topicbtg.server.listening import listen, url_of
    from topicbtg.server.settings import Settings

    settings = Settings(thread_count(threads), max_bytes, max_queue, api_key, learn)
    with listen(host, port, has_key=api_key is not None) as listener:
        from topicbtg.server.application import http_server

        translator = loading.load()
        if learn:
            translator.learn([], [])  # refuses a system that ignores corrections
        server = http_server(translator, settings)
        print(f"Serving {loading.model} at {url_of(listener)} until Ctrl-C.", file=sys.stderr, flush=True)
        server.run([listener])
