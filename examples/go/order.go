package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"
)

type order struct {
	ID    string  `json:"order"`
	Total float64 `json:"total"`
}

func parse(body []byte) (order, error) {
	var o order
	err := json.Unmarshal(body, &o)
	if err == nil && o.ID == "" {
		err = errors.New("the order has no id")
	}
	return o, err
}

var payments = http.Client{Timeout: 10 * time.Second}

func charge(o order) error {
	body, err := json.Marshal(o)
	if err != nil {
		return err
	}
	response, err := payments.Post(os.Getenv("DEPENDENCY_URL"), "application/json", bytes.NewReader(body))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body) // so that the connection is used again
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("payments answered %s", response.Status)
	}
	return nil
}
