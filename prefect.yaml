name: polyevent

deployments:
  - name: local
    entrypoint: flows/pipeline.py:pipeline
    work_pool:
      name: polyevent

  # prefect deployment run experiment/local --param name=detectors
  - name: local
    entrypoint: flows/experiment.py:experiment
    work_pool:
      name: polyevent
