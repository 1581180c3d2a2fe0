# docs/deployment.md in Polyevent's repository explains these.
name: polyevent

# Runs take place in this folder, where the data and DVC's cache are.
build:
  - prefect.deployments.steps.run_shell_script: {id: workspace, script: pwd, stream_output: false}
pull:
  - prefect.deployments.steps.set_working_directory: {directory: "{{ workspace.stdout }}"}

deployments:
  # prefect deployment run pipeline/local --param 'settings=["seed=14"]'
  - name: local
    entrypoint: flows/pipeline.py:pipeline
    work_pool:
      name: polyevent
    schedules:
      - slug: nightly
        active: false # true retrains each night on whatever has changed
        cron: 0 3 * * *
        timezone: UTC
        # parameters: {publish_to: models/published, min_f1: 55}

  # prefect deployment run experiment/local --param name=detectors
  - name: local
    entrypoint: flows/experiment.py:experiment
    work_pool:
      name: polyevent

  # prefect deployment run tag/local --param model=models/fast --param source=news --param output=tagged --param lang=es
  - name: local
    entrypoint: flows/tag.py:tag
    work_pool:
      name: polyevent
