"""What every job needs: errors, progress, limits, files, records and child processes."""
