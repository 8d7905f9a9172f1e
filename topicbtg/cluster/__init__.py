"""`--cluster`: an executor whose workers are other processes or machines. Dask is imported only when asked for."""
