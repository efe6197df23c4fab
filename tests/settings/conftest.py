from tests.keyrings import gnome_keyring, memory_keyring, use_keyring  # noqa: F401
from tests.local.model_server import model_server  # noqa: F401
