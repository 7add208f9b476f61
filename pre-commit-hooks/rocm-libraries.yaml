# For ROCm/rocm-libraries: add this entry to `repos` in its .pre-commit-config.yaml.
#
# That file's top-level `exclude` hides rocBLAS and hipSPARSELt from every hook, and pre-commit never
# passes a deleted file. So tl-lint takes no list, and asks git: for the index, or in CI for the
# range that `pre-commit run --from-ref A --to-ref B` names.
repos:
  - repo: local
    hooks:
      - id: tl-lint
        name: tl-lint
        entry: tl-lint --staged
        language: python
        additional_dependencies: [tl-lint==0.1.0]
        pass_filenames: false
        always_run: true
        stages: [pre-commit, pre-merge-commit, pre-push]
      # The whole tree, which `--all-files` cannot ask of the hook above:
      #   pre-commit run --hook-stage manual tl-lint-all
      - id: tl-lint-all
        name: tl-lint (whole tree)
        entry: tl-lint
        language: python
        additional_dependencies: [tl-lint==0.1.0]
        pass_filenames: false
        always_run: true
        stages: [manual]
