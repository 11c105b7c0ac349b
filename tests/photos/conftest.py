from tests.app.conftest import nbgui  # noqa: F401
