"""The short list of what a migration may drop: TF1 plumbing. TensorFlow's names go by their last part."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


SESSIONS = _names(
    """ConfigProto GPUOptions Graph GraphOptions InteractiveSession MonitoredSession MonitoredTrainingSession
    OptimizerOptions RunOptions Session SingularMonitoredSession get_default_graph get_default_session
    FileWriter Supervisor run_n get_session set_session placeholder placeholder_with_default no_op
    global_variables global_variables_initializer initialize_all_tables initialize_all_variables
    initialize_local_variables local_variables local_variables_initializer tables_initializer
    disable_control_flow_v2 disable_eager_execution disable_resource_variables disable_v2_behavior
    disable_v2_tensorshape enable_control_flow_v2 enable_eager_execution enable_resource_variables
    enable_v2_behavior enable_v2_tensorshape reset_default_graph"""
)
SESSION_METHODS = _names(
    """add_graph as_default close eval finalize flush managed_session prepare_or_wait_for_session run
    should_stop start_queue_runners stop"""
)
PLACEHOLDERS = _names("placeholder placeholder_with_default")
TEST_SESSIONS = _names("cached_session session test_session")

ITERATORS = _names(
    "from_string_handle from_structure graph_iterator make_initializable_iterator make_one_shot_iterator"
)
ITERATOR_METHODS = _names("get_next make_initializer string_handle")

PRODUCERS = _names("FIFOQueue input_producer range_input_producer slice_input_producer string_input_producer")
BATCHERS = _names("batch batch_join maybe_batch maybe_shuffle_batch shuffle_batch shuffle_batch_join")
READERS = _names("FixedLengthRecordReader TFRecordReader TextLineReader WholeFileReader")
THREADS = _names("Coordinator QueueRunners start_queue_runners")
QUEUE_METHODS = _names("dequeue dequeue_many dequeue_up_to read read_up_to")
FILLING_METHODS = _names("close enqueue enqueue_many")
THREAD_METHODS = _names("join request_stop should_stop stop_on_exception")

# These only name, place or order the ops that are built inside them.
DECORATION = _names("control_dependencies device group name_scope variable_scope")
DESCRIPTIONS = _names("TensorShape TensorSpec get_output_classes get_output_shapes get_output_types")
# The parameters through which data enters plumbing, besides the first. The others only tune it.
DATA_PARAMETERS = _names(
    "dataset feed_dict fetches input_tensor keep_input limit string_tensor tensor_list tensors tensors_list"
)
# Calls that do nothing but give a value, and so may go along with an argument of plumbing.
PURE_CALLS = _names(
    """abs as_list ceil cpu_count dict enumerate float floor format get_shape int items keys len list max min
    range round sorted str tuple values zip"""
)
# TensorFlow's modules whose functions build no op.
ACT_AT_ONCE = _names("app flags gfile logging python_io")
DATASET_METHODS = _names(
    """batch cache concatenate filter flat_map interleave map padded_batch prefetch repeat shard shuffle
    skip take unbatch"""
)
# These drew numbers or acted each time that they were run, so their results too belonged to a session.
ACT_IN_RUNS = _names(
    """Assert Print dropout gamma get_single_element matching_files multinomial normal numpy_function poisson
    print py_func py_function read_file sample_distorted_bounding_box shuffle timestamp truncated_normal
    uniform write_file"""
)
