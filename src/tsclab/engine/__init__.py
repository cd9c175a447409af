"""Plans a study and runs its tasks, locally or on Dask."""
