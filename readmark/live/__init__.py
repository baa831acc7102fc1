"""Wake-ups and queues: within one process, or through Redis."""
