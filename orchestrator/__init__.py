"""The planner, the capability catalogue, the task loop and recovery. No models."""
