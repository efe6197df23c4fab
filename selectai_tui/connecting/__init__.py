"""From a saved connection, Oracle's variables or local mode to an open backend. Asks nothing itself.

    target = choose_target(load_config())     # None: nothing is set up yet.
    backend = await open_target(target)       # On PasswordNeeded, ask and call again with `Secrets`.
    problem = await remember(target, secrets)

`connecting.forms` adds, tests, edits and removes connections.
"""

from selectai_tui.connecting.local import ModelNeeded, download_model, save_local_model
from selectai_tui.connecting.opening import open_target, remember
from selectai_tui.connecting.secrets import PasswordNeeded, Secret, Secrets
from selectai_tui.connecting.targets import Target, choose_target

__all__ = [
    "ModelNeeded",
    "PasswordNeeded",
    "Secret",
    "Secrets",
    "Target",
    "choose_target",
    "download_model",
    "open_target",
    "remember",
    "save_local_model",
]
