INSERT INTO calf (name) VALUES ('Daisy');
