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
    - alignbook.sphinx_pages
  recursive_update: true
  config:
    autodoc_member_order: bysource
    autodoc_typehints: none
    bibtex_cite_id: "{key}"
    bibtex_reference_style: author_year
    default_role: literal
    html_context: {default_mode: auto}
    html_css_files: [book.css]
    html_js_files: [figures.js, pdf.js, printing.js]
    html_static_path: [book/_static]
    html_theme_options:
      navbar_persistent: []
      use_download_button: true
    myst_heading_anchors: 3
    # As plain lists, entries that several names share ("source, target") stay whole.
    napoleon_custom_sections: [[Attributes, params_style]]
    napoleon_use_param: false
    napoleon_use_rtype: false
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    nb_execution_raise_on_error: true
