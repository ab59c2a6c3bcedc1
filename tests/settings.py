from boss_project.settings import *  # noqa: F403
