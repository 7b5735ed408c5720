"""Where a site keeps its data: the data folder, the database and the bucket."""
