name: empower-packaging
channels:
  - conda-forge
  - nodefaults
dependencies:
  - rattler-build=0.63.0
  - binutils=2 # The image strips its libraries.
