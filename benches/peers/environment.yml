# `cargo xtask compare` installs this into target/peers.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pytorch=2.13.0=cpu_*
  - libblas=*=*mkl
  - gensim=4.4
  - fasttext=0.9.2
  - sentence-transformers=5.3
  - scikit-learn=1.9
  - tokenizers=0.22
  - pip
  - pip: [dyNET38==2.2, wordllama==0.4.0.post1]
