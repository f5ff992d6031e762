"""Sphinx's settings. `make docs` builds the site."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import rfmetrics

project = "rfmetrics"
release = rfmetrics.__version__
extensions = ["sphinx.ext.autodoc", "sphinx.ext.napoleon", "myst_nb", "sphinx_design", "docs.sphinxext"]
exclude_patterns = ["**/.ipynb_checkpoints"]
smartquotes = False  # they would turn an option's -- into a dash

myst_enable_extensions = ["colon_fence"]
myst_heading_anchors = 3
nb_execution_mode = "force"
nb_execution_raise_on_error = True
nb_execution_timeout = 300

default_role = "literal"
add_module_names = True
autodoc_typehints = "none"
napoleon_google_docstring = False
napoleon_use_ivar = True
napoleon_use_rtype = False

html_theme = "furo"
html_title = f"rfmetrics {release}"
html_static_path = ["_static"]
html_css_files = ["manual.css"]
html_show_copyright = False
html_copy_source = False
html_show_search_summary = False  # it fetches pages, which a browser refuses under file://
