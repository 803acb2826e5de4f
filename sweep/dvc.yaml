# `make sweep`. It has a file of its own, so that a plain `dvc repro` leaves it out.
stages:
  sweep:
    foreach: [networks, boosting]
    do:
      desc: >-
        Judge a paper's claims under each reading in params.yaml, and answer its open questions.
        It always runs, so that a data set which could not be fetched is picked up later. Finished results are kept.
      wdir: ..
      cmd: python -m flows.sweep ${item}
      always_changed: true
      deps: [requirements.txt, flows, src/misclass]
      params:
        - sweep/params.yaml: ["${item}"]
      outs:
        - outputs/sweep/${item}/report:
            cache: false
