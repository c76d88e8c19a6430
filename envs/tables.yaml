# Reading cohorts, and writing tables and pages. Versions match requirements.lock.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - beautifulsoup4==4.15.0
      - bed-reader==1.3.0
      - cyvcf2==0.35.1
      - jinja2==3.1.6
      - numpy==2.4.6
      - openpyxl==3.1.5
      - pandas==3.1.2
      - pydicom==3.0.2
