# Reverb's last release needs an older Python, TensorFlow and NumPy than the other baselines.
name: empower-reverb
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - dm-reverb==0.14.0
      - numpy==1.26.4
      - tensorflow-cpu==2.14.1
