"""Start JupyterLab on the first lesson. Its token and its loopback address are left as they are."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection
from jupyterlab.labapp import LabApp

from course_lib.classroom.material import FIRST_LESSON


class PromptConnection(ZMQChannelsWebsocketConnection):
    """Sends each message at once. Nagle's algorithm would hold up a dragged slider's pictures."""

    def connect(self) -> Any:
        self.websocket_handler.set_nodelay(True)
        return super().connect()


def launch(folder: Path, options: Sequence[str]) -> None:
    LabApp.launch_instance(
        [
            f"--ServerApp.root_dir={folder}",
            f"--ServerApp.kernel_websocket_connection_class={__name__}.PromptConnection",
            f"--LabApp.default_url=/lab/tree/{FIRST_LESSON}",
            *options,
        ]
    )
