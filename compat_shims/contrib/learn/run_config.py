"""The settings of a `contrib.learn` estimator. `tf.estimator.RunConfig` replaced them."""

from typing import Any

from compat_shims import tf1

_DEFAULT_SECONDS = 0


class Environment:
    CLOUD = "cloud"
    GOOGLE = "google"
    LOCAL = "local"


class TaskType:
    MASTER = "master"
    PS = "ps"
    WORKER = "worker"


class RunConfig(tf1.estimator.RunConfig):  # type: ignore[misc]
    """The settings for one machine."""

    environment = Environment.LOCAL

    def __init__(
        self,
        master: str | None = None,
        num_cores: int = 0,
        log_device_placement: bool = False,
        gpu_memory_fraction: float = 1,
        tf_random_seed: int | None = None,
        save_summary_steps: int | None = 100,
        save_checkpoints_secs: float | None = _DEFAULT_SECONDS,
        save_checkpoints_steps: int | None = None,
        keep_checkpoint_max: int | None = 5,
        keep_checkpoint_every_n_hours: float = 10000,
        log_step_count_steps: int | None = 100,
        protocol: str | None = None,
        evaluation_master: str = "",
        model_dir: str | None = None,
        session_config: Any = None,
        session_creation_timeout_secs: float = 7200,
    ) -> None:
        if save_checkpoints_secs == _DEFAULT_SECONDS:
            save_checkpoints_secs = 600 if save_checkpoints_steps is None else None
        super().__init__(
            model_dir=model_dir,
            tf_random_seed=tf_random_seed,
            save_summary_steps=save_summary_steps,
            save_checkpoints_steps=save_checkpoints_steps,
            save_checkpoints_secs=save_checkpoints_secs,
            session_config=session_config,
            keep_checkpoint_max=keep_checkpoint_max,
            keep_checkpoint_every_n_hours=keep_checkpoint_every_n_hours,
            log_step_count_steps=log_step_count_steps,
            protocol=protocol,
            session_creation_timeout_secs=session_creation_timeout_secs,
        )
        require_one_machine(self)
        self._master, self._evaluation_master = master or "", evaluation_master or ""
        # As in 1.15, these settings are for a cluster's servers. Sessions take `session_config`.
        self.tf_config = tf1.ConfigProto(
            log_device_placement=log_device_placement,
            inter_op_parallelism_threads=num_cores,
            intra_op_parallelism_threads=num_cores,
            gpu_options=tf1.GPUOptions(per_process_gpu_memory_fraction=gpu_memory_fraction),
        )


def require_one_machine(config: Any) -> None:
    if config.num_ps_replicas or config.num_worker_replicas != 1:
        raise NotImplementedError(
            "TF_CONFIG describes a cluster, and compat_shims runs contrib.learn on one machine. "
            "Use tf.estimator.RunConfig and tf.estimator.train_and_evaluate."
        )
