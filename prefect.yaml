name: polyevent

deployments:
  - name: local
    entrypoint: flows/pipeline.py:pipeline
    work_pool:
      name: polyevent
