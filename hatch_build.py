"""Builds the web client into a wheel, so that running readmark takes no Node.js."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class WebClientHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # `make web` keeps a working copy's client up to date.
            return
        npm, web = shutil.which("npm"), Path(self.root, "web")
        if npm is None:
            self.app.display_warning("Node.js was not found, so the web client is not built.")
            return
        # npm writes the second file when it installs.
        wanted, installed = web / "package-lock.json", web / "node_modules/.package-lock.json"
        if not installed.exists() or installed.stat().st_mtime < wanted.stat().st_mtime:
            subprocess.run([npm, "ci"], cwd=web, check=True)
        subprocess.run([npm, "run", "build"], cwd=web, check=True)
