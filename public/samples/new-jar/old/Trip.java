package com.example.fleet;

public class Trip {
    public long startedAt;
    public int meters;
}
