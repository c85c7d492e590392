"""Real JupyterLab, started by `course lab` on loopback and driven by Chromium."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
COURSE = Path(sys.executable).with_name("course")
QUIET = {"apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False}}
EVERY_CELL_DRAWN = {"notebook-extension/tracker": {"windowingMode": "none"}}

# Press a key on a slider and resolve, in milliseconds, when the new picture has been decoded.
PRESS = """([cell, key]) => new Promise((resolve, reject) => {
    const source = () => cell.querySelector('.jp-OutputArea img')?.src;
    const before = source(), start = performance.now();
    const watcher = new MutationObserver(() => {
        if (!source() || source() === before) return;
        watcher.disconnect();
        cell.querySelector('.jp-OutputArea img').decode()
            .then(() => resolve(performance.now() - start), reject);
    });
    watcher.observe(cell, {subtree: true, childList: true, attributes: true});
    setTimeout(() => reject(new Error('the picture did not change')), 20000);
    cell.querySelector('.noUi-handle').dispatchEvent(new KeyboardEvent('keydown', {key}));
})"""


def _free_port():
    """Two servers that start together would both choose Jupyter's default port."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _listening_address(log):
    """The address in the log, once it takes connections. Jupyter prints it before it listens."""
    found = re.search(r"(http://127\.0\.0\.1:(\d+)\S*token=\w+)\s", log.read_text())
    with socket.socket() as probe:
        return found[1] if found and probe.connect_ex(("127.0.0.1", int(found[2]))) == 0 else None


@contextmanager
def server(scratch, command=(COURSE, "lab"), windowed=False, **environment):
    """Run the command, and yield the address, with its token, that it tells the user to open."""
    for name, values in (QUIET if windowed else QUIET | EVERY_CELL_DRAWN).items():
        path = scratch / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    folders = ["JUPYTERLAB_WORKSPACES_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR"]
    environment |= {name: str(scratch / name) for name in folders}
    environment["JUPYTERLAB_SETTINGS_DIR"] = str(scratch / "settings")
    options = ["--no-browser", "--allow-root", "--LabApp.expose_app_in_browser=True"]
    log = scratch / "server.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, *options, f"--port={_free_port()}"],
            stdout=output,
            stderr=output,
            cwd=scratch,
            env=os.environ | environment,
        )
    try:
        deadline = time.monotonic() + 90
        while not (address := _listening_address(log)):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield address
    finally:
        for _ in range(20):  # an idle server can sleep through one signal
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(3)
        assert process.poll() is not None, "the server did not stop"


@contextmanager
def offline_page(height=900):
    """A page that can reach no host but loopback, so it sees the course offline."""
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
        page = chromium.new_page(viewport={"width": 1280, "height": height})
        page.set_default_timeout(120_000)
        page.route(
            lambda url: urlsplit(url).scheme != "blob" and urlsplit(url).hostname != "127.0.0.1",
            lambda route: route.abort(),
        )
        yield page
        chromium.close()


@contextmanager
def browser(address, height=900):
    """A page showing JupyterLab at `address`."""
    with offline_page(height) as page:
        page.goto(address)
        page.wait_for_selector(".jp-Notebook .jp-Cell")
        yield page


def command(page, name, **arguments):
    page.evaluate(
        "async ([n, a]) => { await jupyterapp.commands.execute(n, a) }", [name, arguments]
    )


def open_notebook(page, path):
    """Open a notebook, wait for its kernel, and return its locator."""
    command(page, "docmanager:open", path=str(path))
    page.wait_for_function(
        """path => {
            const panel = jupyterapp.shell.currentWidget;
            const kernel = panel?.sessionContext?.session?.kernel;
            return panel?.context?.path === path && kernel?.status === 'idle';
        }""",
        arg=str(path),
    )
    return page.locator(f"#{page.evaluate('jupyterapp.shell.currentWidget.id')}")


def lab_cells(page, notebook):
    return notebook.locator(".jp-CodeCell", has=page.locator(".noUi-handle"))


def press(page, cell, key):
    return page.evaluate(PRESS, [cell.element_handle(), key])
