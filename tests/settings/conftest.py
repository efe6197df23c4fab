from tests.local.model_server import model_server  # noqa: F401
