"""From the corpora that `params.yaml` lists to training, held-out and gold documents."""
