title: alignlib
author: the alignlib maintainers
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [".*", "_build", "build", "venv", "alignlib", "tests", "book/alignbook"]

execute:
  execute_notebooks: cache
  stderr_output: error
  timeout: -1

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

bibtex_bibfiles:
  - book/reference/references.bib

sphinx:
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx-mathjax-offline
    - alignbook.sphinx_hook
  recursive_update: true
  config:
    autodoc_member_order: bysource
    autodoc_typehints: none
    bibtex_reference_style: author_year
    default_role: literal
    html_context: {default_mode: auto}
    html_css_files: [book.css]
    html_static_path: [book/_static]
    html_theme_options:
      navbar_persistent: []
      use_download_button: true
    myst_heading_anchors: 3
    napoleon_use_ivar: true
    napoleon_use_rtype: false
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    nb_execution_raise_on_error: true
