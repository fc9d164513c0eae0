-- +goose Up
CREATE TABLE calf (id serial PRIMARY KEY, name text NOT NULL UNIQUE);

-- +goose Down
DROP TABLE calf;
