import pytest


class RootIsAFolder:
    """The root holds `__init__.py`, so pytest would import it as a package named by the clone."""

    @pytest.hookimpl(tryfirst=True)
    def pytest_collect_directory(self, path, parent):
        return pytest.Dir.from_parent(parent, path=path)


def pytest_configure(config):
    config.pluginmanager.register(RootIsAFolder())
