"""How a lesson looks as a slide show. jupyterlab-deck reads this from the notebook's metadata.

Left to itself, deck keeps the notebook's small type and can scroll the top of a slide away.
"""

STYLE = {
    "--jp-content-font-size1": "22px",
    "--jp-content-font-size3": "26px",
    "--jp-content-font-size4": "32px",
    "--jp-content-font-size5": "40px",
    "--jp-content-line-height": "1.4",
    "--jp-code-font-size": "18px",
    "--jp-widgets-font-size": "17px",
    "--jp-widgets-inline-label-width": "auto",
    "& .jp-Notebook": {"height": "100vh"},
    "& .jp-WindowedPanel-outer": {"padding": "14px 0 0"},
    "& .jp-WindowedPanel-outer::after": {"display": "none !important"},
    "& .jp-Cell": {"content-visibility": "visible !important", "contain": "none !important"},
    "& .jp-Cell:not(.jp-deck-mod-onscreen)": {"display": "none"},
    "& .jp-Cell.jp-deck-mod-onscreen": {"padding-bottom": "8px"},
    "& .jp-RenderedHTMLCommon table": {"font-size": "20px"},
    "& .jp-RenderedHTMLCommon td": {"padding": "0.3em 0.5em"},
    "& .jp-OutputArea .jp-RenderedHTML, & .jupyter-button": {"font-size": "17px"},
    "& mjx-container[display]": {"margin": "0.5em 0 !important"},
}
METADATA = {"@deathbeds/jupyterlab-fonts": {"styles": {":root": {"&.jp-Deck": STYLE}}}}
