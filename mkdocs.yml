site_name: foliolens
site_description: Writing material, ink and poems from images of historical documents
site_dir: build/site
use_directory_urls: false  # So that the site also opens from a folder, with no server.
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
exclude_docs: "*.py"
theme:
  name: readthedocs
  highlightjs: false  # It would be loaded from another site.
hooks: [docs/reference/commands.py]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            show_if_no_docstring: true
            show_labels: false
            separate_signature: true
            show_signature_annotations: true
            heading_level: 3
            members_order: source
            filters: ["!^_"]
markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}
nav:
  - Start: index.md
  - Guides:
      - A bibliography of poems: verse.md
      - A survey of writing supports: material.md
      - A report on inks: ink.md
  - Working with a collection:
      - Review: review.md
      - What belongs together: groups.md
      - Exports: exports.md
      - Runs and clusters: runs.md
      - Your own models: training.md
      - From Python: python.md
  - What it reads:
      - Sources: sources.md
      - Images: images.md
      - Bands and cubes: captures.md
  - Reference:
      - Command line: reference/commands.md
      - Python API: reference/api.md
      - Results: results.md
      - Benchmarks: benchmarks.md
  - Model cards:
      - Verse: models/verse.md
      - Material: models/material.md
      - Fragments and ink masks: models/fragments-and-ink-masks.md
      - Ink: models/ink.md
      - Groups: models/groups.md
  - The papers:
      - Verse: published/verse.md
      - Material: published/material.md
      - Ink: published/ink.md
  - Architecture: architecture.md
