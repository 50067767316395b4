# Scoring style, content and fluency, on the CPU.
channels: [conda-forge, nodefaults]
dependencies:
  - python >=3.11,<3.14
  - charset-normalizer >=3.3,<4
  - filelock >=3.13,<5
  - ftfy >=6.2,<7
  - gdown >=6,<8
  - huggingface_hub >=0.25,<3
  - jinja2 >=3.1,<4
  - levenshtein >=0.26,<0.29
  - markupsafe >=2.1,<4
  - numpy >=2.0,<3
  - openpyxl >=3.1,<4
  - pandas >=2.2,<4
  - protobuf >=4,<8
  - pyarrow >=17,<28
  - pytorch-cpu >=2.6,<2.14
  - pyyaml >=6,<7
  - regex >=2024.4,<2028
  - requests >=2.31,<3
  - sacrebleu >=2.4,<3
  - safetensors >=0.4,<1
  - scipy >=1.13,<2
  - sentence-transformers >=5.0,<7
  - sentencepiece >=0.2,<0.3
  - transformers >=4.53,<6
  - urllib3 >=2,<3
