# The hooks run serially, so that rules which compare files see the whole list.
# `test_data` and `Tests/unit` hold files that are broken on purpose, and a named file is always
# checked.
- id: tl-lint-wheel
  name: tl-lint
  description: The same as tl-lint, from the released wheel, so that nothing is compiled.
  entry: tl-lint
  language: python
  # scripts/build_backend.py reads the setting.
  additional_dependencies: [--config-settings=released-wheel=true, --only-binary=tl-lint]
  types: [text]
  exclude: (^|/)(test_data/|Tests/unit/.*\.(ya?ml|json|s)$)
  require_serial: true

- id: tl-lint
  name: tl-lint
  description: Check Tensile and TensileLite logic files, configs and custom kernels.
  entry: tl-lint
  language: rust
  types: [text]
  exclude: (^|/)(test_data/|Tests/unit/.*\.(ya?ml|json|s)$)
  require_serial: true

- id: tl-lint-fix
  name: tl-lint --fix
  description: Apply the safe fixes, and report what is left.
  entry: tl-lint --fix
  language: rust
  types: [text]
  exclude: (^|/)(test_data/|Tests/unit/.*\.(ya?ml|json|s)$)
  require_serial: true

- id: tl-lint-system
  name: tl-lint
  description: The same as tl-lint, with the binary that is on the PATH.
  entry: tl-lint
  language: system
  types: [text]
  exclude: (^|/)(test_data/|Tests/unit/.*\.(ya?ml|json|s)$)
  require_serial: true
