name: rfmetrics-parity
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - r-base=4.5.3
  - rpy2
  - r-randomforestsrc=3.6.0
  - r-yardstick=1.3.2
  - r-data.tree # get.tree() needs it
  - r-survival
  - r-tidyr
  - r-proc
  - r-survey
  - r-riskregression
  - r-raster # NPEL.Classification imports it
  - sqlite>=3.46 # rpy2 fails on import with an older one
