"""Problems, experiments and marks that the figures of lessons and sheets are built from."""
