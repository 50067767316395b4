"""What a transfer system changed in its inputs."""
