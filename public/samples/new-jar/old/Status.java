package com.example.fleet;

public enum Status {
    PARKED,
    DRIVING,
    CHARGING
}
