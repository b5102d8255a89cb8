# Both read the whole project: a flow that crosses files would get a lower outcome if given the staged ones alone.
- id: migrate-tfdata-check
  name: migrate-tfdata --check
  description: Fail if TensorFlow 1 code is left to rewrite, or needs a person.
  entry: migrate-tfdata --pre-commit --check
  args: [.]
  language: python
  types_or: [python, jupyter]
  pass_filenames: false

- id: migrate-tfdata
  name: migrate-tfdata
  description: Rewrite TensorFlow 1 sessions and iterators to eager TensorFlow 2.
  entry: migrate-tfdata --pre-commit
  args: [.]
  language: python
  types_or: [python, jupyter]
  pass_filenames: false
