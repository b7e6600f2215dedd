package bench;

public class Account {
    public long id;
    public String owner;
    public String email;
    public String country;
    public int logins;
    public long createdAt;
    public double balance;
    public boolean active;
    public Integer score;
    public String note;
}
